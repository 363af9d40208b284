# c
@classLabel true a b
@data
1.5,2,3:4,5,6e2:a
7,8,9:-1,0,1:b
1,2:3,4:a
